package io.udfdispatch.tables.text;

/** A value to show to the user. */
record Example(String text, Place place) {
  static Example of(char[] text, int from, int to, Place place) {
    return new Example(new String(text, from, Math.min(to - from, 100)), place.copy());
  }

  @Override
  public String toString() {
    return Notes.quote(text) + " on " + place;
  }
}
