package io.udfdispatch.itests.felix;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.Swapper;
import io.udfdispatch.fixtures.TestJar;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleWiring;

/** Beside a bundle that exports other versions of gRPC, Netty, protobuf and Guava. */
public class OtherGrpcIT extends OnFelix {
  @Test
  public void neitherSeesTheOtherEvenThroughTheCallersContextClassLoader() throws Exception {
    Bundle other = context.installBundle("other", new ByteArrayInputStream(otherGrpc()));
    other.start();
    BundleWiring wiring = other.adapt(BundleWiring.class);
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(wiring.getClassLoader());
    try {
      assertWorksAlone(other);
      // Ours are resolved afresh, now that there is something that they could be wired to.
      for (String artifact : Deployment.ON_THE_API) {
        context.getBundle(Deployment.location(artifact)).update();
      }

      assertEachRouteWorks();

      assertWorksAlone(other);
    } finally {
      thread.setContextClassLoader(own);
    }
    assertThat(wiring.getProvidedWires(null)).isEmpty();
    assertThat(grpcVersionIn(Swapper.find(context, Route.GRPC.bundle), "io.udfdispatch.shaded."))
        .isNotEqualTo(grpcVersionIn(other, ""));
  }

  private static void assertWorksAlone(Bundle other) throws ReflectiveOperationException {
    assertThat(grpcVersionIn(other, "")).isEqualTo(System.getProperty("other.grpc.version"));
    Object provider =
        other.loadClass("io.grpc.ManagedChannelProvider").getMethod("provider").invoke(null);
    assertThat(provider.getClass().getName()).startsWith("io.grpc.netty.shaded.");
  }

  private static Object grpcVersionIn(Bundle bundle, String prefix)
      throws ReflectiveOperationException {
    return bundle
        .loadClass(prefix + "io.grpc.internal.GrpcUtil")
        .getField("IMPLEMENTATION_VERSION")
        .get(null);
  }

  private static byte[] otherGrpc() throws IOException {
    TestJar bundle = TestJar.bundle("other.grpc");
    Set<String> classPath = new TreeSet<>();
    Set<String> packages = new TreeSet<>();
    try (Stream<Path> jars = Files.list(Deployment.folder().resolveSibling("other-grpc"))) {
      for (Path jar : jars.toList()) {
        bundle.entry(jar.getFileName().toString(), Files.readAllBytes(jar));
        classPath.add(jar.getFileName().toString());
        packages.addAll(packagesIn(jar));
      }
    }
    assertThat(packages).contains("io.grpc", "io.netty.util", "com.google.protobuf");
    return bundle
        .header(Constants.BUNDLE_CLASSPATH, String.join(",", classPath))
        .header(Constants.EXPORT_PACKAGE, String.join(";", packages) + ";version=999")
        .header(Constants.DYNAMICIMPORT_PACKAGE, "javax.*,sun.misc")
        .bytes();
  }

  private static List<String> packagesIn(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream()
          .map(ZipEntry::getName)
          .filter(name -> name.matches("(io|com)/.*[.]class"))
          .map(name -> name.substring(0, name.lastIndexOf('/')).replace('/', '.'))
          .toList();
    }
  }
}
