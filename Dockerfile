# An image with nothing but the binary. docs/install.md says how to run it.

FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG VERSION=unknown
RUN make build VERSION="$VERSION" && mkdir /empty

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/glasslog /usr/local/bin/
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
# A node refuses these listeners until it is given users, or --insecure.
ENV GLASSLOG_DATA=/data GLASSLOG_LISTEN=0.0.0.0:9092 GLASSLOG_HTTP=0.0.0.0:8080
VOLUME /data
EXPOSE 9092 8080
ENTRYPOINT ["/usr/local/bin/glasslog"]
CMD ["serve"]
