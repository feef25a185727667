/** Calls the activity listeners. The only package of this library that needs the API and SLF4J. */
@NullMarked
package io.udfdispatch.support.activity;

import org.jspecify.annotations.NullMarked;
