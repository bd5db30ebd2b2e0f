/** What the address of the sign-in page can carry. */

import type { Schema } from "@/api/client";

/** From `#link=CODE` or `#token=TOKEN`. */
export function credentialsIn(hash: string): Schema<"Credentials"> | undefined {
  const given = new URLSearchParams(hash.slice(1));
  const [link, token] = [given.get("link"), given.get("token")];
  return link ? { link } : token ? { token } : undefined;
}

/** Anyone can write `next`, so it must not lead off this site: browsers read `//host` and `/\host` as another. */
export const localPath = (next: string | null) => (next && /^\/(?![/\\])\P{Cc}*$/u.test(next) ? next : "/");
