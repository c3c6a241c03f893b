// Reads and writes protobuf by the daemon's own descriptors, so that the page needs no generated code and no build.
// Enums are their names, 64-bit integers are numbers, and timestamps are dates.

/**
 * @typedef {{jsonName: string, number: number, type: number, label?: number, typeName?: string, oneofIndex?: number}} Field
 * @typedef {{name?: string, field: Field[], nestedType?: Message[], options?: {mapEntry: boolean}}} Message
 * @typedef {{name: string, value: {name: string, number: number}[]}} Enum
 * @typedef {{name: string, inputType: string, outputType: string}} Method
 * @typedef {{package: string, messageType: Message[], enumType: Enum[], service: {name: string, method: Method[]}[]}} File
 */

const [FLOAT, UINT64, INT32, BOOL, STRING, MESSAGE, BYTES, UINT32, ENUM] = [2, 4, 5, 8, 9, 11, 12, 13, 14];
const [VARINT, EIGHT_BYTES, DELIMITED, FOUR_BYTES] = [0, 1, 2, 5];
const REPEATED = 3;
const TIMESTAMP = ".google.protobuf.Timestamp";

/** @type {(jsonName: string, number: number, type: number) => Field} */
const one = (jsonName, number, type) => ({ jsonName, number, type, oneofIndex: 0 });
/** @type {(jsonName: string, number: number, typeName: string) => Field} */
const many = (jsonName, number, typeName) => ({ jsonName, number, type: MESSAGE, typeName, label: REPEATED });
const NAME = one("name", 1, STRING);

/** As much of descriptor.proto as it takes to read the rest, and of `google.rpc.Status` to read a reason. */
const DESCRIPTOR = {
  Set: [many("file", 1, "File")],
  File: [
    one("package", 2, STRING),
    many("messageType", 4, "Message"),
    many("enumType", 5, "Enum"),
    many("service", 6, "Service"),
  ],
  Message: [
    NAME,
    many("field", 2, "Field"),
    many("nestedType", 3, "Message"),
    { ...one("options", 7, MESSAGE), typeName: "Options" },
  ],
  Options: [one("mapEntry", 7, BOOL)],
  Field: [
    one("number", 3, INT32),
    one("label", 4, INT32),
    one("type", 5, INT32),
    one("typeName", 6, STRING),
    one("oneofIndex", 9, INT32),
    one("jsonName", 10, STRING),
  ],
  Enum: [NAME, many("value", 2, "Value")],
  Value: [NAME, { jsonName: "number", number: 2, type: INT32 }],
  Service: [NAME, many("method", 2, "Method")],
  Method: [NAME, one("inputType", 2, STRING), one("outputType", 3, STRING)],
  Status: [many("details", 3, "Detail")],
  Detail: [{ ...one("value", 2, MESSAGE), typeName: "ErrorInfo" }],
  ErrorInfo: [one("reason", 1, STRING)],
};

export class Schema {
  /** @type {Map<string | undefined, Message>} */
  #messages = new Map(Object.entries(DESCRIPTOR).map(([name, field]) => [name, { field }]));
  /** @type {Map<string | undefined, Enum["value"]>} */
  #enums = new Map();
  /** @type {Map<string, Method & {path: string}>} By their own names, which no two services share. */
  methods = new Map();

  /** @param {Uint8Array} descriptors A `FileDescriptorSet`. */
  constructor(descriptors) {
    /** @type {(scope: string, message: Message) => void} */
    const add = (scope, message) => {
      this.#messages.set(`${scope}.${message.name}`, message);
      message.nestedType?.forEach((nested) => add(`${scope}.${message.name}`, nested));
    };
    for (const file of /** @type {File[]} */ (this.decode("Set", descriptors).file)) {
      file.messageType.forEach((message) => add(`.${file.package}`, message));
      file.enumType.forEach(({ name, value }) => this.#enums.set(`.${file.package}.${name}`, value));
      for (const { name, method } of file.service) {
        method.forEach((m) => this.methods.set(m.name, { ...m, path: `${file.package}.${name}/${m.name}` }));
      }
    }
  }

  /** @type {(type: string | undefined, bytes: Uint8Array) => any} */
  decode(type, bytes) {
    const fields = this.#messages.get(type)?.field ?? [];
    const message = Object.fromEntries(fields.map((field) => [field.jsonName, this.#unset(field)]));
    for (const reader = new Reader(bytes); !reader.isDone();) {
      const tag = Number(reader.varint());
      const [field, value] = [fields.find(({ number }) => number === tag >>> 3), reader.value(tag & 7)];
      if (!field) continue;
      const isPacked = (tag & 7) === DELIMITED && wireOf(field) !== DELIMITED;
      for (const item of isPacked ? new Reader(/** @type {Uint8Array} */ (value)).all(wireOf(field)) : [value]) {
        const read = this.#read(field, item);
        if (this.#isMap(field)) message[field.jsonName][read.key] = read.value;
        else if (field.label === REPEATED) message[field.jsonName].push(read);
        else message[field.jsonName] = read;
      }
    }
    return type === TIMESTAMP ? new Date(message.seconds * 1000 + message.nanos / 1e6) : message;
  }

  /** @type {(type: string | undefined, message: any) => number[]} */
  encode(type, message) {
    if (type === TIMESTAMP) {
      const seconds = Math.floor(message.getTime() / 1000);
      message = { seconds, nanos: (message.getTime() - seconds * 1000) * 1e6 };
    }
    return (this.#messages.get(type)?.field ?? []).flatMap((field) => {
      const value = message[field.jsonName];
      if (value === undefined) return [];
      const entries = this.#isMap(field) && Object.entries(value).map(([key, value]) => ({ key, value }));
      const items = /** @type {unknown[]} */ (entries || (field.label === REPEATED ? value : [value]));
      return items.flatMap((item) => varint((field.number << 3) | wireOf(field)).concat(this.#write(field, item)));
    });
  }

  /** @param {Field} field */
  #isMap(field) {
    return this.#messages.get(field.typeName)?.options?.mapEntry;
  }

  /** @param {Field} field */
  #unset(field) {
    // A key is anyone's text, and `__proto__` must stay one.
    if (field.label === REPEATED) return this.#isMap(field) ? Object.create(null) : [];
    if (field.type === MESSAGE || field.oneofIndex !== undefined) return undefined;
    return this.#read(field, wireOf(field) === VARINT ? 0n : new Uint8Array(field.type === FLOAT ? 4 : 0));
  }

  /** @type {(field: Field, value: bigint | Uint8Array) => any} */
  #read({ type, typeName }, value) {
    if (typeof value !== "bigint") {
      if (type === FLOAT) return new DataView(value.buffer, value.byteOffset).getFloat32(0, true);
      if (type === BYTES) return Uint8Array.from(value);
      return type === STRING ? UTF8.decode(value) : this.decode(typeName, value);
    }
    if (type === BOOL) return value !== 0n;
    if (type === ENUM)
      return this.#enums.get(typeName)?.find(({ number }) => number === Number(value))?.name ?? "UNRECOGNIZED";
    return Number(type === UINT64 || type === UINT32 ? value : BigInt.asIntN(64, value));
  }

  /** @type {(field: Field, value: any) => number[]} */
  #write(field, value) {
    if (field.type === FLOAT) return [...new Uint8Array(Float32Array.of(value).buffer)];
    if (field.type === ENUM)
      return varint(this.#enums.get(field.typeName)?.find(({ name }) => name === value)?.number ?? -1);
    if (wireOf(field) === VARINT) return varint(value);
    if (field.type === BYTES) return varint(value.length).concat([...value]);
    const bytes = field.type === STRING ? [...new TextEncoder().encode(value)] : this.encode(field.typeName, value);
    return varint(bytes.length).concat(bytes);
  }
}

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {Field} field */
function wireOf({ type }) {
  return type === FLOAT ? FOUR_BYTES : [STRING, MESSAGE, BYTES].includes(type) ? DELIMITED : VARINT;
}

/** @param {number | boolean} value */
function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return [...bytes, Number(rest)];
}

class Reader {
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  isDone() {
    return this.#at >= this.bytes.length;
  }

  varint() {
    for (let [value, shift] = [0n, 0n]; ; shift += 7n) {
      const byte = this.#take(1)[0] ?? 0;
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  /** @param {number} wire */
  value(wire) {
    if (wire === VARINT) return this.varint();
    return this.#take(wire === DELIMITED ? Number(this.varint()) : wire === EIGHT_BYTES ? 8 : 4);
  }

  /** @param {number} wire */
  *all(wire) {
    while (!this.isDone()) yield this.value(wire);
  }

  /** @param {number} length */
  #take(length) {
    if (this.#at + length > this.bytes.length) throw new Error("the daemon's answer was cut short");
    return this.bytes.subarray(this.#at, (this.#at += length));
  }
}
