/** The service that this application offers. */
@Export
@Version("1.0.0")
@NullMarked
package io.udfdispatch.example.tips;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
