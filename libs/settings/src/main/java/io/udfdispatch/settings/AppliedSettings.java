package io.udfdispatch.settings;

import io.udfdispatch.spi.Configurable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Checked settings, with what only their component knows: whether it could put them in force. */
public abstract class AppliedSettings implements Configurable {
  protected final Configurable checked;

  protected AppliedSettings(Configurable checked) {
    this.checked = checked;
  }

  /** Why the checked values are not in force. */
  protected abstract Optional<String> problem();

  @Override
  public final String pid() {
    return checked.pid();
  }

  @Override
  public final Map<String, String> defaults() {
    return checked.defaults();
  }

  @Override
  public final List<String> refusals() {
    return Stream.concat(checked.refusals().stream(), problem().stream()).toList();
  }
}
