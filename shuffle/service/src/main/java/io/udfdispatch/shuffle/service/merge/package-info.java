/** Applications, their files and their kept answers, around Spark's merging. */
@NullMarked
package io.udfdispatch.shuffle.service.merge;

import org.jspecify.annotations.NullMarked;
