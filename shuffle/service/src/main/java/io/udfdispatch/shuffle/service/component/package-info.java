/** The service's life in a container: its settings and shell commands. */
@NullMarked
package io.udfdispatch.shuffle.service.component;

import org.jspecify.annotations.NullMarked;
