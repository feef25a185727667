/** The service, as a Python function. */
@NullMarked
package io.udfdispatch.example.tips.python;

import org.jspecify.annotations.NullMarked;
