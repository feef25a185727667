package io.udfdispatch.itests.felix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.itests.felix.plugin.GreetingFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Collections;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/**
 * A dispatcher bundle around {@link GreetingFactory}, built on the spot. Its name is also its
 * factory's name and its configuration's PID.
 *
 * @param activation see {@link GreetingFactory#ACTIVATION}
 */
record PlugIn(String name, String version, String filter, int ranking, String activation) {
  private static final String COMPONENT = "OSGI-INF/factory.xml";

  PlugIn(String name, String version, String filter, int ranking) {
    this(name, version, filter, ranking, "works");
  }

  Bundle start(BundleContext context) throws IOException, BundleException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes, manifest())) {
      jar.putNextEntry(new JarEntry(COMPONENT));
      jar.write(component().getBytes(UTF_8));
      String folder = GreetingFactory.class.getPackageName().replace('.', '/');
      for (URL file : Collections.list(context.getBundle().findEntries(folder, "*.class", false))) {
        jar.putNextEntry(new JarEntry(file.getPath().substring(1)));
        try (InputStream content = file.openStream()) {
          content.transferTo(jar);
        }
      }
    }
    Bundle bundle =
        context.installBundle(name + "-" + version, new ByteArrayInputStream(bytes.toByteArray()));
    bundle.start();
    return bundle;
  }

  private Manifest manifest() {
    Manifest manifest = new Manifest();
    Attributes headers = manifest.getMainAttributes();
    headers.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    headers.putValue(Constants.BUNDLE_MANIFESTVERSION, "2");
    headers.putValue(Constants.BUNDLE_SYMBOLICNAME, name);
    headers.putValue(Constants.BUNDLE_VERSION, version);
    headers.putValue(
        Constants.IMPORT_PACKAGE, "io.udfdispatch.api,io.udfdispatch.spi,org.osgi.framework");
    headers.putValue("Service-Component", COMPONENT);
    return manifest;
  }

  private String component() {
    return """
        <scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.3.0" name="%s" modified="modified">
          <implementation class="%s"/>
          <property name="dispatcher.name" value="%1$s"/>
          <property name="dispatcher.filter" value="%s"/>
          <property name="service.ranking" type="Integer" value="%s"/>
          <property name="%s" value="%s"/>
          <service><provide interface="io.udfdispatch.spi.DispatcherFactory"/></service>
        </scr:component>
        """
        .formatted(
            name,
            GreetingFactory.class.getName(),
            filter,
            ranking,
            GreetingFactory.ACTIVATION,
            activation);
  }
}
