package io.udfdispatch.tables.text;

import java.io.IOException;
import java.io.Reader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;

/** A file's characters, which can be read again and again, by one reader at a time. */
record TextFile(FileChannel file, int firstByte, Charset charset) {
  /** Starts over. Do not close the reader, since that would close the file. */
  Reader fromStart() throws IOException {
    return Channels.newReader(file.position(firstByte), charset.newDecoder(), 1 << 16);
  }
}
