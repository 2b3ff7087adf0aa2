# An image of ijfw-wasm serve. docs/tasks/serve.md says how to run it.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN mkdir -p /image/bin /image/etc/ssl/certs /image/project /home/ijfw && mkdir -m 1777 /image/tmp \
 && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs \
 && CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /image/bin/ijfw-wasm ./cmd/ijfw-wasm

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /home/ijfw /home/ijfw
USER 65532:65532
ENV HOME=/home/ijfw PATH=/bin
WORKDIR /project
# A cache is used only by the user who owns it, so it is made here.
RUN ["ijfw-wasm", "warm", "python", "js", "ts"]
EXPOSE 8377
ENTRYPOINT ["ijfw-wasm"]
CMD ["serve", "--listen", ":8377", "--no-log"]
