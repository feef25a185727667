package io.udfdispatch.grpc.remote.channel;

import static java.util.Objects.requireNonNull;

import io.grpc.Attributes;
import io.grpc.LoadBalancer;
import io.grpc.LoadBalancer.CreateSubchannelArgs;
import io.grpc.LoadBalancer.Helper;
import io.grpc.LoadBalancer.Subchannel;
import io.grpc.LoadBalancer.SubchannelStateListener;
import io.grpc.LoadBalancerProvider;
import io.grpc.LoadBalancerRegistry;
import io.grpc.util.ForwardingLoadBalancerHelper;
import io.grpc.util.ForwardingSubchannel;

/**
 * gRPC's round robin, unchanged, with each address's states also told to a watcher. A failed call
 * would give the failure of one address only, and perhaps an old one.
 */
final class WatchedRoundRobin extends LoadBalancerProvider {
  /** The attribute by which an address names its watcher. */
  static final Attributes.Key<SubchannelStateListener> WATCHER = Attributes.Key.create("watcher");

  private static final String NAME = "udf_watched_round_robin";

  /** This bundle's own, like the rest of its gRPC. */
  private static final LoadBalancerRegistry REGISTRY = LoadBalancerRegistry.getDefaultRegistry();

  static {
    REGISTRY.register(new WatchedRoundRobin());
  }

  private WatchedRoundRobin() {}

  /** The name under which it has been registered. */
  static String policy() {
    return NAME;
  }

  @Override
  public String getPolicyName() {
    return NAME;
  }

  @Override
  public boolean isAvailable() {
    return true;
  }

  @Override
  public int getPriority() {
    return 0;
  }

  @Override
  public LoadBalancer newLoadBalancer(Helper helper) {
    return requireNonNull(REGISTRY.getProvider("round_robin"))
        .newLoadBalancer(
            new ForwardingLoadBalancerHelper() {
              @Override
              protected Helper delegate() {
                return helper;
              }

              @Override
              public Subchannel createSubchannel(CreateSubchannelArgs arguments) {
                Attributes address = arguments.getAddresses().get(0).getAttributes();
                return watched(
                    helper.createSubchannel(arguments), requireNonNull(address.get(WATCHER)));
              }
            });
  }

  private static Subchannel watched(Subchannel subchannel, SubchannelStateListener watcher) {
    return new ForwardingSubchannel() {
      @Override
      protected Subchannel delegate() {
        return subchannel;
      }

      @Override
      public void start(SubchannelStateListener balancer) {
        subchannel.start(
            state -> {
              balancer.onSubchannelState(state);
              watcher.onSubchannelState(state);
            });
      }
    };
  }
}
