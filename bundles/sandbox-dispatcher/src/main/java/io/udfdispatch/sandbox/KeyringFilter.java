package io.udfdispatch.sandbox;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A seccomp program that refuses the system calls of the kernel's keyrings. No namespace hides the
 * host's session keyring, which may hold Kerberos tickets and the keys of file systems.
 */
final class KeyringFilter {
  /**
   * One way of making system calls. A 64-bit process can also use that of 32-bit ones.
   *
   * @param auditArch as in {@code linux/audit.h}
   * @param addKey the number of {@code add_key}, which {@code request_key} and {@code keyctl}
   *     follow
   */
  private record Abi(int auditArch, int addKey) {}

  private static final Abi X86_64 = new Abi(0xC000003E, 248);
  private static final Abi X86 = new Abi(0x40000003, 286);
  private static final Abi ARM_64 = new Abi(0xC00000B7, 217);
  private static final Abi ARM = new Abi(0x40000028, 309);

  /** The x32 calls have the numbers of x86-64, plus this bit. */
  private static final int X32_BIT = 0x40000000;

  // Classic BPF. A jump says how many instructions to skip if true, and if false.
  private static final int LOAD = 0x20;
  private static final int AND = 0x54;
  private static final int IF_EQUAL = 0x15;
  private static final int IF_AT_LEAST = 0x35;
  private static final int IF_ABOVE = 0x25;
  private static final int RETURN = 0x06;

  // Offsets in struct seccomp_data.
  private static final int CALL_NUMBER = 0;
  private static final int ARCHITECTURE = 4;

  private static final int ALLOW = 0x7FFF0000;

  /** As from a kernel that has no keyrings, which libraries are prepared for. */
  private static final int FAIL_WITH_ENOSYS = 0x00050000 | 38;

  private final ByteBuffer program = ByteBuffer.allocate(1024).order(ByteOrder.nativeOrder());

  private KeyringFilter() {
    for (Abi abi : List.of(X86_64, X86, ARM_64, ARM)) {
      add(LOAD, ARCHITECTURE, 0, 0);
      add(IF_EQUAL, abi.auditArch(), 0, 5);
      add(LOAD, CALL_NUMBER, 0, 0);
      add(AND, ~X32_BIT, 0, 0);
      add(IF_AT_LEAST, abi.addKey(), 0, 2);
      add(IF_ABOVE, abi.addKey() + 2, 1, 0);
      add(RETURN, FAIL_WITH_ENOSYS, 0, 0);
    }
    add(RETURN, ALLOW, 0, 0);
  }

  private void add(int operation, int value, int ifTrue, int ifFalse) {
    program.putShort((short) operation).put((byte) ifTrue).put((byte) ifFalse).putInt(value);
  }

  /** Replaces the file in one step, since a sandbox that is starting may be reading it. */
  static synchronized void writeTo(Path file) throws IOException {
    ByteBuffer program = new KeyringFilter().program.flip();
    byte[] bytes = new byte[program.remaining()];
    program.get(bytes);
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.createDirectories(draft.getParent());
    Files.move(Files.write(draft, bytes), file, ATOMIC_MOVE);
  }
}
