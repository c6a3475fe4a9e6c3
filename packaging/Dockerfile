# From the repository's root: docker build -f packaging/Dockerfile -t gatehouse .
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown && apt-get update && apt-get install -y --no-install-recommends python3
WORKDIR /source
COPY . .
RUN cargo build --release --locked && python3 scripts/notices.py > THIRD-PARTY-NOTICES.txt && mkdir /data

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/host /usr/local/bin/gatehouse
COPY --from=build /source/LICENSE /source/THIRD-PARTY-NOTICES.txt /usr/share/doc/gatehouse/
COPY --from=build --chown=nonroot:nonroot --chmod=700 /data /data
ENV GATEHOUSE_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["/usr/local/bin/gatehouse"]
CMD ["serve", "--listen", "0.0.0.0:8000"]
