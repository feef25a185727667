/**
 * What a dispatcher bundle implements: a {@link io.udfdispatch.spi.DispatcherFactory} makes a
 * {@link io.udfdispatch.spi.WorkerDispatcher}, which opens a {@link
 * io.udfdispatch.spi.WorkerStream} for each session. A stream only carries events. Their order,
 * back-pressure, time-outs and the outcome are the manager's work.
 *
 * <p>To wrap another dispatcher, implement {@link io.udfdispatch.spi.ForwardingDispatcher}.
 *
 * <p>Events are records, to be read through their accessors and not through record patterns: a
 * minor release may add a component, and then keeps the present constructor. It may also add a kind
 * of event, so give a switch a default. A stream is sent no new kind that it has not asked for.
 *
 * <p>The artifact {@code udf-dispatch-contract} tests a bundle against what these types promise.
 */
@Export
@Version("1.1.0")
@NullMarked
package io.udfdispatch.spi;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
