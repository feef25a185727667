package io.udfdispatch.spark.internals;

import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Scala's values, from Java. */
final class Scala {
  private Scala() {}

  static <T> Seq<T> seq(List<? extends T> items) {
    return CollectionConverters.asScala(List.<T>copyOf(items)).toList();
  }
}
