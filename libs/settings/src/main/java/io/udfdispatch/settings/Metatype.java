package io.udfdispatch.settings;

import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.util.HashMap;
import java.util.Map;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Reads the {@code min} and {@code max} of each setting's {@code AttributeDefinition}. That
 * annotation is gone at run time, so this reads the Metatype file that bnd has made from it.
 */
final class Metatype {
  private Metatype() {}

  /** The range of each setting, by name. With no {@code min}, it begins at 0. */
  static Map<String, Range> ranges(Class<? extends Annotation> configuration) {
    String file = "/OSGI-INF/metatype/" + configuration.getName() + ".xml";
    Map<String, Range> ranges = new HashMap<>();
    DefaultHandler handler =
        new DefaultHandler() {
          @Override
          public void startElement(String uri, String name, String tag, Attributes attributes) {
            if (tag.equals("AD")) {
              ranges.put(attributes.getValue("id"), range(attributes));
            }
          }
        };
    try (InputStream xml = configuration.getResourceAsStream(file)) {
      SAXParserFactory.newDefaultInstance().newSAXParser().parse(xml, handler);
    } catch (IOException | ParserConfigurationException | SAXException e) {
      throw new IllegalStateException("The bundle's " + file + " cannot be read.", e);
    }
    return Map.copyOf(ranges);
  }

  private static Range range(Attributes definition) {
    String min = definition.getValue("min");
    String max = definition.getValue("max");
    long largest = definition.getValue("type").equals("Long") ? Long.MAX_VALUE : Integer.MAX_VALUE;
    return new Range(
        min == null ? 0 : Long.parseLong(min), max == null ? largest : Long.parseLong(max));
  }
}
