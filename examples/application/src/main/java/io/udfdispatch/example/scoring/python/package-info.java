/** The service, as a Python class. */
@NullMarked
package io.udfdispatch.example.scoring.python;

import org.jspecify.annotations.NullMarked;
