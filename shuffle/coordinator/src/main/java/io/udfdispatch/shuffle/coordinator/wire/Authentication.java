package io.udfdispatch.shuffle.coordinator.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.support.text.Text;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;

/** Spark's SASL handshake, in which each end proves that it has the secret. */
public final class Authentication {
  private static final int TAG = 0xEA;
  private static final String USER = "sparkSaslUser";

  /** DIGEST-MD5 takes two. */
  private static final int MOST_ROUNDS = 4;

  private Authentication() {}

  /** Throws a {@link MergeException} of the kind AUTHENTICATION if either end is not satisfied. */
  public static void perform(Rpc rpc, String appId, String secret) throws IOException {
    try {
      SaslClient client =
          Sasl.createSaslClient(
              new String[] {"DIGEST-MD5"},
              null,
              null,
              "default",
              Map.of(Sasl.QOP, "auth"),
              questions -> answer(questions, secret));
      if (client == null) {
        throw failure("This JVM has no DIGEST-MD5, which Spark's authentication needs.");
      }
      try {
        exchange(rpc, appId, client);
      } finally {
        client.dispose();
      }
    } catch (RpcRefusal e) {
      throw failure("The service did not accept the secret: " + e.getMessage());
    } catch (SaslException e) {
      throw failure(
          "The service did not prove that it has the secret, or it demands encryption: "
              + Text.start(String.valueOf(e.getMessage()), 200));
    }
  }

  private static void exchange(Rpc rpc, String appId, SaslClient client)
      throws IOException, RpcRefusal {
    byte[] token = new byte[0];
    for (int round = 0; round < MOST_ROUNDS; round++) {
      token = client.evaluateChallenge(rpc.call(encode(appId, token)));
      if (client.isComplete()) {
        return;
      }
    }
    throw failure("The service's handshake does not end.");
  }

  private static byte[] encode(String appId, byte[] token) {
    return Encoder.encode(
        out -> {
          out.writeByte(TAG);
          Encoder.writeSized(out, appId.getBytes(UTF_8));
          Encoder.writeSized(out, token);
        });
  }

  private static void answer(Callback[] questions, String secret) {
    for (Callback question : questions) {
      if (question instanceof NameCallback name) {
        name.setName(base64(USER));
      } else if (question instanceof PasswordCallback password) {
        password.setPassword(base64(secret).toCharArray());
      } else if (question instanceof RealmCallback realm) {
        realm.setText(realm.getDefaultText());
      }
    }
  }

  /** With the line breaks of Netty's encoder, which are thus part of a long password. */
  private static String base64(String text) {
    return Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(text.getBytes(UTF_8));
  }

  private static MergeException failure(String message) {
    return new MergeException(MergeException.Kind.AUTHENTICATION, message);
  }
}
