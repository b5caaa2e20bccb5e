import { RequestError } from "./api.js";

/**
 * Wraps a task that fetches what the page wants now. Calls made while it runs are served by one more run,
 * so that scrubbing never queues requests and answers never arrive out of order.
 * A failed request is dropped: the ticks or the tree moved on, or the server went away, and the next status says which.
 * @param {() => Promise<void>} task
 * @returns {() => Promise<void>} resolves when the page has caught up
 */
export function newest(task) {
  let wanted = false;
  /** @type {Promise<void>|null} */
  let running = null;
  async function run() {
    while (wanted) {
      wanted = false;
      await task().catch((error) => error instanceof RequestError || reportError(error));
    }
    running = null;
  }
  return () => {
    wanted = true;
    return (running ??= run());
  };
}
