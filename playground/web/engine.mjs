// One instance of the WebAssembly module, which serves one program.

/** The module has turned a request down, and can go on. */
export class Refusal extends Error {}

/** @param {WebAssembly.Module} module */
export async function startEngine(module) {
  const { exports } = await WebAssembly.instantiate(module);
  const { memory, buffer, answer } = /** @type {{ memory: WebAssembly.Memory, buffer(length: number): number, answer(): number }} */ (exports);
  /** @param {number} length */
  function bytes(length) {
    // The memory may grow in the call, and so move.
    const start = buffer(length) >>> 0;
    return new Uint8Array(memory.buffer, start, length);
  }

  /**
   * @template {keyof Requests} Name
   * @param {Name} name
   * @param {Requests[Name][0]} argument
   * @param {Uint8Array} [file]
   * @returns {Requests[Name][1]}
   */
  return function ask(name, argument, file = new Uint8Array()) {
    const line = new TextEncoder().encode(`${JSON.stringify({ [name]: argument })}\n`);
    const request = bytes(line.length + file.length);
    request.set(line);
    request.set(file, line.length);
    const { value, error } = JSON.parse(new TextDecoder().decode(bytes(answer())));
    if (error !== undefined) throw new Refusal(error);
    return value;
  };
}
