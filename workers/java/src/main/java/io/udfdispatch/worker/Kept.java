package io.udfdispatch.worker;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a function constructed once in each worker, and kept from one session to the next. A function
 * whose constructor takes parameters is kept without this.
 *
 * <p>Sessions that run at once share the instance, each on its own thread. If it is {@link
 * AutoCloseable}, it is closed when the worker drops it or ends.
 *
 * @since 1.1
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Kept {}
