package io.udfdispatch.transport;

import io.grpc.ChannelCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.util.AdvancedTlsX509KeyManager;
import io.grpc.util.AdvancedTlsX509TrustManager;
import io.grpc.util.AdvancedTlsX509TrustManager.Verification;
import io.grpc.util.CertificateUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.BiFunction;

/** One end's key and certificates. Each new connection uses those that were loaded last. */
public final class MutualTls {
  /** Why the files cannot be used. Each end words this with its own names for the files. */
  public enum Fault {
    BAD_CERTIFICATE,
    BAD_KEY,
    KEY_OF_OTHER_CERTIFICATE,
    BAD_AUTHORITIES,
    /** The only fault that has a detail. */
    UNTRUSTED_AUTHORITIES
  }

  private final AdvancedTlsX509KeyManager identity = new AdvancedTlsX509KeyManager();
  private final AdvancedTlsX509TrustManager trust;
  private final BiFunction<Fault, String, RuntimeException> errors;

  /** {@code errors} makes the exception for a fault and its detail, which never quotes a file. */
  public MutualTls(Verification ofPeer, BiFunction<Fault, String, RuntimeException> errors) {
    this.errors = errors;
    try {
      trust = AdvancedTlsX509TrustManager.newBuilder().setVerification(ofPeer).build();
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }

  public ChannelCredentials forChannel() {
    return TlsChannelCredentials.newBuilder().keyManager(identity).trustManager(trust).build();
  }

  public ServerCredentials forServer() {
    return TlsServerCredentials.newBuilder()
        .keyManager(identity)
        .trustManager(trust)
        .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
        .build();
  }

  /** Takes the contents of three PEM files. If it throws, the earlier ones stay in use. */
  public void load(byte[] certificate, byte[] key, byte[] authorities) {
    X509Certificate[] chain = certificates(certificate, Fault.BAD_CERTIFICATE);
    PrivateKey privateKey = privateKey(key);
    if (!belongTogether(privateKey, chain[0])) {
      throw errors.apply(Fault.KEY_OF_OTHER_CERTIFICATE, "");
    }
    try {
      trust.updateTrustCredentials(certificates(authorities, Fault.BAD_AUTHORITIES));
    } catch (IOException | GeneralSecurityException e) {
      throw errors.apply(Fault.UNTRUSTED_AUTHORITIES, e.toString());
    }
    identity.updateIdentityCredentials(chain, privateKey);
  }

  private X509Certificate[] certificates(byte[] pem, Fault fault) {
    try {
      X509Certificate[] all = CertificateUtils.getX509Certificates(new ByteArrayInputStream(pem));
      if (all.length > 0) {
        return all;
      }
    } catch (CertificateException e) {
      // Refused below, like an empty file.
    }
    throw errors.apply(fault, "");
  }

  private PrivateKey privateKey(byte[] pem) {
    try {
      return CertificateUtils.getPrivateKey(new ByteArrayInputStream(pem));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      // The cause is left out, since it could quote the key.
      throw errors.apply(Fault.BAD_KEY, "");
    }
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate) {
    try {
      Signature signature =
          Signature.getInstance(
              key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
