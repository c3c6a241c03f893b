// The daemon's services, over gRPC-Web.

import { type Interceptor, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";

import { authorization, isTrusted } from "./access";
import { failureOf } from "./failure";
import * as api from "./messages";

const authorize: Interceptor = (next) => async (request) => {
  request.header.set("authorization", await authorization());
  try {
    return await next(request);
  } catch (error) {
    // Anything but the daemon's own refusal may mean that its port is free.
    const failure = failureOf(error);
    if (!request.signal.aborted && (failure.isUnanswered || !failure.reason)) isTrusted.set(false);
    throw error;
  }
};

const transport = createGrpcWebTransport({ baseUrl: location.origin, interceptors: [authorize] });

export const banks = createClient(api.BankService, transport);
export const curation = createClient(api.CurationService, transport);
export const daemon = createClient(api.DaemonService, transport);
export const events = createClient(api.EventService, transport);
export const knowledge = createClient(api.KnowledgeService, transport);
export const sources = createClient(api.SourceService, transport);
export const usage = createClient(api.UsageService, transport);
