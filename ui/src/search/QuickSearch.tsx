import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation, useNavigate } from "react-router";

import { searchPath } from "@/kit/assets";
import type { Choice } from "@/kit/Combobox";
import { Dialog } from "@/kit/Dialog";
import { useCan } from "@/session/session";
import { SECTIONS } from "@/shell/sections";

import { SearchBox } from "./SearchBox";
import styles from "./SearchBox.module.css";

const TITLE = "Search or jump to";
const MOST_PAGES = 10;

function isShortcut({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent) {
  const isTyping =
    target instanceof Element && target.closest("input:not([type=checkbox], [type=range]), textarea, select");
  if (isTyping || document.querySelector("dialog[open]")) return false;
  return ctrlKey || metaKey ? key.toLowerCase() === "k" && !altKey : key === "/";
}

export function QuickSearch() {
  const mayRead = useCan()("read");
  const [isOpen, setOpen] = useState(false);
  const { key } = useLocation();
  const [lastKey, setLastKey] = useState(key);
  if (key !== lastKey) {
    setLastKey(key);
    setOpen(false);
  }
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!mayRead || !isShortcut(event)) return;
      event.preventDefault();
      setOpen(true);
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [mayRead]);
  if (!mayRead) return null;
  return (
    <>
      <button
        type="button"
        className={styles.opener}
        aria-keyshortcuts="/ Control+K Meta+K"
        onClick={() => setOpen(true)}
      >
        <Search />
        <span className="clipped">{TITLE}…</span>
        <kbd aria-hidden>/</kbd>
      </button>
      {isOpen && (
        <Dialog title={TITLE} onClose={() => setOpen(false)}>
          <Palette onClose={() => setOpen(false)} />
        </Dialog>
      )}
    </>
  );
}

function Palette({ onClose }: { onClose: () => void }) {
  const can = useCan();
  const navigate = useNavigate();
  const root = useRef<HTMLDivElement>(null);
  // The pages are listed before anything is typed.
  useEffect(() => root.current?.querySelector("input")?.click(), []);
  const search = (query: string) => void navigate(searchPath(query));

  function leading(text: string): Choice[] {
    const pages = SECTIONS.flatMap(({ links }) => links)
      .filter(({ name, scope }) => can(scope) && ` ${name}`.toLowerCase().includes(` ${text.toLowerCase()}`))
      .slice(0, MOST_PAGES)
      .map(({ name, to, icon: Icon }) => ({
        key: to,
        choose: () => void navigate(to),
        content: (
          <>
            <Icon className="muted" /> {name} <span className="muted small">Page</span>
          </>
        ),
      }));
    const content = (
      <>
        <Search className="muted" /> <span className="clipped">All results for “{text}”</span>
      </>
    );
    return text ? [...pages, { key: "search", content, choose: () => search(text) }] : pages;
  }

  return (
    <div ref={root} onKeyDownCapture={({ key }) => key === "Escape" && onClose()}>
      <SearchBox
        aria-label={TITLE}
        placeholder="An asset, a filter or a page"
        takesFirst
        leading={leading}
        onSearch={search}
      />
      <p className={styles.keys}>
        <kbd>↑</kbd> <kbd>↓</kbd> to move, <kbd>Enter</kbd> to open, <kbd>Esc</kbd> to close
      </p>
    </div>
  );
}
