version: v2
clean: true
inputs:
  - directory: ../../proto
    paths: [../../proto/tacit]
  - directory: proto
plugins:
  - local: protoc-gen-es
    out: stubs
    strategy: all
    opt: [target=ts]
