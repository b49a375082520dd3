// Light or dark: the system's setting, until the reader chooses.

const THEME_KEY = "wholoads-theme";

export function restoreTheme() {
  const chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  if (chosen) document.documentElement.dataset.theme = chosen;
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const chosen = (dataset.theme = isDark ? "light" : "dark");
  withStorage((storage) => storage.setItem(THEME_KEY, chosen));
}

/**
 * Sandboxed previews have no storage, and throw when it is asked for.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
