package io.udfdispatch.itests.remote;

import io.udfdispatch.api.WorkerSpecification;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A certificate authority that lives for one test. */
final class Authority {
  private final X500Name name;
  private final KeyPair keys = newKeys("EC");
  private final byte[] certificate;
  private long serial;

  /** The PEM files of one side: its certificate and key, and the authority that it trusts. */
  record Identity(Path certificate, Path key, Path trusted) {
    Identity(Path folder) {
      this(folder.resolve("tls.crt"), folder.resolve("tls.key"), folder.resolve("ca.crt"));
    }

    List<String> asWorker() {
      return List.of(
          "--certificate", "" + certificate, "--key", "" + key, "--client-ca", "" + trusted);
    }

    WorkerSpecification.Builder asHostOf(String... addresses) {
      return ServingWorker.at(addresses)
          .property("remote.certificateFile", certificate.toString())
          .property("remote.keyFile", key.toString())
          .property("remote.caFile", trusted.toString());
    }
  }

  Authority(String commonName) throws Exception {
    name = new X500Name("CN=" + commonName);
    certificate =
        sign(
            start(name, keys, Duration.ofDays(1))
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true)));
  }

  /** Writes, or replaces, the files of an identity that trusts this authority. */
  Identity issue(Path folder, String host) throws Exception {
    return issue(folder, host, "EC", Duration.ofDays(1));
  }

  Identity issue(Path folder, String host, String algorithm, Duration timeLeft) throws Exception {
    KeyPair pair = newKeys(algorithm);
    Identity identity = new Identity(Files.createDirectories(folder));
    write(identity.certificate(), "CERTIFICATE", certify(host, pair, timeLeft));
    write(identity.key(), "PRIVATE KEY", pair.getPrivate().getEncoded());
    return trustedBy(identity);
  }

  /** For a server in this process, which asks its callers for no certificate. */
  ServerSocketFactory serverSockets(String host) throws Exception {
    KeyPair pair = newKeys("EC");
    Certificate issued =
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(certify(host, pair, Duration.ofDays(1))));
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(host, pair.getPrivate(), new char[0], new Certificate[] {issued});
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(store, new char[0]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    return context.getServerSocketFactory();
  }

  /** Has an identity trust this authority, and no other. */
  Identity trustedBy(Identity identity) throws IOException {
    write(identity.trusted(), "CERTIFICATE", certificate);
    return identity;
  }

  private byte[] certify(String host, KeyPair pair, Duration timeLeft) throws Exception {
    int type = host.matches("[0-9.]+") ? GeneralName.iPAddress : GeneralName.dNSName;
    GeneralNames names = new GeneralNames(new GeneralName(type, host));
    return sign(
        start(new X500Name("CN=" + host), pair, timeLeft)
            .addExtension(Extension.subjectAlternativeName, false, names));
  }

  private X509v3CertificateBuilder start(X500Name subject, KeyPair pair, Duration timeLeft) {
    Instant now = Instant.now();
    return new JcaX509v3CertificateBuilder(
        name,
        BigInteger.valueOf(++serial),
        Date.from(now.minus(Duration.ofDays(2))),
        Date.from(now.plus(timeLeft)),
        subject,
        pair.getPublic());
  }

  private byte[] sign(X509v3CertificateBuilder unsigned) throws Exception {
    return unsigned
        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
        .getEncoded();
  }

  private static KeyPair newKeys(String algorithm) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
    generator.initialize(algorithm.equals("EC") ? 256 : 2048);
    return generator.generateKeyPair();
  }

  private static void write(Path file, String type, byte[] content) throws IOException {
    try (PemWriter writer = new PemWriter(Files.newBufferedWriter(file))) {
      writer.writeObject(new PemObject(type, content));
    }
  }
}
