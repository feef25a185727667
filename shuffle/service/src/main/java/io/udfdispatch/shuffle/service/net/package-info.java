/** The port, and the checks that bytes pass before Spark's library reads them. */
@NullMarked
package io.udfdispatch.shuffle.service.net;

import org.jspecify.annotations.NullMarked;
