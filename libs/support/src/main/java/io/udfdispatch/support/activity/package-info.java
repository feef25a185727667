/** Calls the activity listeners. The only package of this library that needs the API. */
@NullMarked
package io.udfdispatch.support.activity;

import org.jspecify.annotations.NullMarked;
