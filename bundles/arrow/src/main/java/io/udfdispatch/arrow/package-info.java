/**
 * Arrow vectors to data messages ({@link io.udfdispatch.arrow.BatchEncoder}) and back ({@link
 * io.udfdispatch.arrow.BatchDecoder}), for both ends of a session.
 *
 * <p>Arrow Java needs {@code --add-opens=java.base/java.nio=ALL-UNNAMED}.
 */
@NullMarked
package io.udfdispatch.arrow;

import org.jspecify.annotations.NullMarked;
