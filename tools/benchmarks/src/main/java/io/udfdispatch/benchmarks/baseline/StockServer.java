package io.udfdispatch.benchmarks.baseline;

import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/** An echo as generated stubs would serve it, which decodes no Arrow. Ends when its stdin does. */
public final class StockServer {
  static final MethodDescriptor<UdfRequest, UdfResponse> METHOD =
      MethodDescriptor.newBuilder(
              ProtoUtils.marshaller(UdfRequest.getDefaultInstance()),
              ProtoUtils.marshaller(UdfResponse.getDefaultInstance()))
          .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
          .setFullMethodName("Echo/Execute")
          .build();

  private StockServer() {}

  /** Takes the path of a Unix socket, and prints a line once it listens there. */
  public static void main(String[] arguments) throws IOException {
    EventLoopGroup loops = new MultiThreadIoEventLoopGroup(EpollIoHandler.newFactory());
    Server server =
        NettyServerBuilder.forAddress(new DomainSocketAddress(arguments[0]))
            .channelType(EpollServerDomainSocketChannel.class)
            .withChildOption(ChannelOption.SO_KEEPALIVE, null)
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .bossEventLoopGroup(loops)
            .workerEventLoopGroup(loops)
            .addService(
                ServerServiceDefinition.builder("Echo")
                    .addMethod(METHOD, ServerCalls.asyncBidiStreamingCall(EchoObserver::new))
                    .build())
            .build()
            .start();
    System.out.println(server.getListenSockets());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private record EchoObserver(StreamObserver<UdfResponse> out)
      implements StreamObserver<UdfRequest> {
    @Override
    public void onNext(UdfRequest request) {
      UdfResponse.Builder response = UdfResponse.newBuilder();
      if (request.hasData()) {
        response.getDataBuilder().setData(request.getData().getData());
      } else if (request.getControl().hasInit()) {
        response.getControlBuilder().getInitBuilder();
      } else {
        response.getControlBuilder().getFinishBuilder();
      }
      out.onNext(response.build());
    }

    @Override
    public void onError(Throwable failure) {
      // The client reports it.
    }

    @Override
    public void onCompleted() {
      out.onCompleted();
    }
  }
}
