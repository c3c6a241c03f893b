// The page's own protobuf code, against protobufjs, on seeded random messages of every method.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import protobuf from "protobufjs";

import { Schema } from "../../daemon/page/src/api/protobuf.js";
import { Tacit } from "./support/tacit.js";

const PROTO = fileURLToPath(new URL("../../proto", import.meta.url));
const WHOLE = [0, 1, 127, 128, 2 ** 31 - 1];
const SAMPLES = {
  string: ["", "pump", "\u{feff}数据 🦀\0", "x".repeat(300)],
  bytes: [Uint8Array.of(), Uint8Array.of(0, 255, 128), new Uint8Array(300)],
  bool: [true, false],
  float: [0, -1.5, 1024.25],
  int32: [...WHOLE, -1],
  uint32: [...WHOLE, 2 ** 32 - 1],
  uint64: [...WHOLE, 2 ** 53 - 1],
};

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (choices) => choices[below(choices.length)];

/** The same random value as the page has it, and as protobufjs takes it. */
function random(type) {
  if (type instanceof protobuf.Enum) return Array(2).fill(pick(Object.keys(type.values)));
  if (typeof type === "string") return Array(2).fill(pick(SAMPLES[type]));
  if (type.name === "Timestamp") {
    const [seconds, milliseconds] = [pick([0, -86_400, 4e9]), below(1000)];
    return [new Date(seconds * 1000 + milliseconds), { seconds, nanos: milliseconds * 1e6 }];
  }
  const chosen = new Map(type.oneofsArray.map((oneof) => [oneof, pick([undefined, ...oneof.fieldsArray])]));
  const fields = type.fieldsArray.map((field) => {
    const one = () => random(field.resolvedType ?? field.type);
    const items = field.repeated || field.map ? Array.from({ length: below(3) }, one) : [];
    const key = (n) => (field.keyType === "string" ? `k${n}` : n * 200);
    const map = (side) =>
      Object.assign(Object.create(null), Object.fromEntries(items.map((item, n) => [key(n), item[side]])));
    if (field.map) return [field.name, map(0), map(1)];
    if (field.repeated) return [field.name, ...[0, 1].map((side) => items.map((item) => item[side]))];
    const isUnset = field.partOf
      ? chosen.get(field.partOf) !== field
      : field.resolvedType instanceof protobuf.Type && below(3) === 0;
    return [field.name, ...(isUnset ? [] : one())];
  });
  return [1, 2].map((side) => Object.fromEntries(fields.map((field) => [field[0], field[side]])));
}

test("every message is read and written as protobufjs does", async (t) => {
  const tacit = new Tacit();
  t.after(() => tacit.end());
  const descriptors = await fetch(new URL("descriptors", tacit.run("ui").url));
  const schema = new Schema(new Uint8Array(await descriptors.arrayBuffer()));
  const root = new protobuf.Root();
  root.resolvePath = (_, file) => join(PROTO, file);
  root.loadSync(readdirSync(join(PROTO, "tacit/v1")).map((file) => `tacit/v1/${file}`)).resolveAll();

  const methods = root.lookup("tacit.v1").nestedArray.flatMap((service) => service.methodsArray ?? []);
  assert.equal(schema.methods.size, methods.length, "two services have a method of the same name");
  for (const type of methods.flatMap((method) => [method.resolvedRequestType, method.resolvedResponseType])) {
    for (let round = 0; round < 20; round++) {
      const [own, theirs] = random(type);
      const bytes = type.encode(type.fromObject(theirs)).finish();
      assert.deepEqual(schema.decode(type.fullName, bytes), own);
      const written = type.decode(Uint8Array.from(schema.encode(type.fullName, own)));
      assert.deepEqual(schema.decode(type.fullName, type.encode(written).finish()), own);
    }
  }
});
