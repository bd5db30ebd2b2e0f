import { useSyncExternalStore } from "react";

const root = document.documentElement;

function subscribe(listener: () => void) {
  const observer = new MutationObserver(listener);
  observer.observe(root, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

export const useTheme = () => useSyncExternalStore(subscribe, () => (root.dataset.theme === "dark" ? "dark" : "light"));

export function setTheme(theme: "light" | "dark") {
  root.dataset.theme = theme;
  localStorage.setItem("theme", theme);
}
