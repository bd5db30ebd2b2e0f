/** A node's size follows from what it holds, so it can be laid out before it is drawn. */

export const NODE = { width: 232, head: 46, badges: 22, row: 24, foot: 28 };

export const badgesHeight = (count: number) => Math.ceil(count / 2) * NODE.badges;

/** `below` is the height of whatever follows the badges. */
export const nodeSize = (badges: number, below = 0) => ({
  width: NODE.width,
  height: NODE.head + badgesHeight(badges) + below,
});
