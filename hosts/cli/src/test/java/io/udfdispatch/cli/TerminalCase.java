package io.udfdispatch.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a terminal in a fresh folder. */
public abstract class TerminalCase {
  protected Terminal terminal;

  @BeforeEach
  void openTerminal(@TempDir Path root) throws IOException {
    terminal = new Terminal(root);
  }
}
