// Runs Bluesky's own development network: a PDS, an AppView and a private PLC directory. It prints the PDS's address.
import net from "node:net";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

// Left alone, these servers listen on every interface.
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (...given) {
  const port = Number(typeof given[0] === "object" ? given[0].port : given[0]) || 0;
  const done = given.filter((value) => typeof value === "function");
  // Given a host, listen() binds only after a look-up. Callers that gave none expect to be bound at once.
  const handle = net._createServerHandle("127.0.0.1", port, 4);
  if (typeof handle === "number") {
    process.nextTick(() => this.emit("error", Object.assign(new Error(`Port ${port} is taken.`), { code: "EADDRINUSE" })));
    return this;
  }
  return listen.call(this, handle, ...done);
};

// Nothing leaves the machine, least of all for the public PLC directory.
const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat();
  const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
  if (host && !["localhost", "127.0.0.1"].includes(host)) {
    process.nextTick(() => this.destroy(new Error(`${host} is not on loopback.`)));
    return this;
  }
  return connect.apply(this, given);
};

const entry = createRequire(`${process.argv[2]}/`).resolve("@atproto/dev-env");
const { TestNetwork } = await import(pathToFileURL(entry));
const network = await TestNetwork.create({ dbPostgresSchema: "tests" });
console.log(`PDS ${network.pds.url}`);
