// What is being looked at is kept in the address, so that it can be linked to, and Back works.

/** @typedef {Record<string, string | undefined>} Address */

/** @returns {Address} */
export const currentAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Address} address */
export function linkTo(address) {
  const parts = Object.entries(address).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return `#${new URLSearchParams(parts)}`;
}

/** The event that follows `remember`. */
export const REMEMBERED = "remembered";

/**
 * Notes a choice within a view, which has drawn it already.
 * @param {Address} changes
 */
export function remember(changes) {
  try {
    history.replaceState(null, "", linkTo({ ...currentAddress(), ...changes }));
  } catch {
    // Browsers limit how often the address may change, and sandboxed previews forbid it.
  }
  dispatchEvent(new Event(REMEMBERED));
}
