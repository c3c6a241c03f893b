// The API's messages and services, as `buf generate` writes them from proto/.

export * from "../../stubs/google/rpc/error_details_pb";
export * from "../../stubs/tacit/v1/bank_pb";
export * from "../../stubs/tacit/v1/curation_pb";
export * from "../../stubs/tacit/v1/daemon_pb";
export * from "../../stubs/tacit/v1/events_pb";
export * from "../../stubs/tacit/v1/knowledge_pb";
export * from "../../stubs/tacit/v1/learning_pb";
export * from "../../stubs/tacit/v1/observation_pb";
export * from "../../stubs/tacit/v1/source_pb";
export * from "../../stubs/tacit/v1/usage_pb";
