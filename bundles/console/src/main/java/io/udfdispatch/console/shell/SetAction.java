package io.udfdispatch.console.shell;

import io.udfdispatch.console.host.Host;
import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.settings.SettingChange;
import io.udfdispatch.support.settings.StoredSettings;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/** {@code udf:set}. */
record SetAction(Host host, BundleContext context) implements Action {
  private static final String SUMMARY = "Changes a setting, and waits until it is in force.";
  private static final String SYNTAX = "NAME VALUE";

  @Descriptor(SUMMARY)
  public void set(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "set",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        NAME is one of udf:settings. Commas part a list's items, and '' is empty. A
        value that would be refused is not stored. Config Admin keeps the change, and
        open sessions go on.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    List<String> words = arguments.operands(2, 2);
    String name = words.get(0);
    String value = words.get(1);
    SettingChange.Change change =
        new SettingChange(host::configurables, " See udf:settings.")
            .apply(name, value, pid -> store(pid, name, value));
    out.accept(
        "%s is now %s. It was %s."
            .formatted(
                name, SettingsAction.show(change.now()), SettingsAction.show(change.before())));
  }

  private void store(String pid, String name, String value) {
    ServiceReference<?> reference = context.getServiceReference(StoredSettings.SERVICE);
    Object admin = reference == null ? null : context.getService(reference);
    if (admin == null) {
      throw new RefusedException(
          "This container has no Config Admin. Install one, or start it with the property %s%s."
              .formatted(Configurable.PROPERTY_PREFIX, name));
    }
    try {
      StoredSettings.put(admin, pid, name, value);
    } finally {
      context.ungetService(reference);
    }
  }
}
