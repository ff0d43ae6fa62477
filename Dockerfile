# `hedgerow serve`. docs/server.md says how to run it.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 /var/cache/hedgerow
COPY --from=build /source/target/release/hedgerow /usr/local/bin/hedgerow
USER 65532:65532
ENV XDG_CACHE_HOME=/var/cache
EXPOSE 8787
ENTRYPOINT ["hedgerow", "serve", "--listen", "0.0.0.0:8787"]
