import { invalidField } from '#contracts';

/** The nodes from the root to `leaf`. */
export function branchTo<Node>(leaf: Node | undefined, parentOf: (node: Node) => Node | undefined): Node[] {
  const branch = new Set<Node>();
  for (let node = leaf; node !== undefined; node = parentOf(node)) {
    if (branch.has(node)) throw invalidField('parent', 'the messages are linked in a circle.');
    branch.add(node);
  }
  return [...branch].reverse();
}

/** Of leaves that are equally new, the last in the file. */
export function newestLeaf<Node>(
  nodes: readonly Node[],
  parentOf: (node: Node) => Node | undefined,
  timeOf: (node: Node) => string | undefined,
): Node | undefined {
  const parents = new Set(nodes.map(parentOf));
  let newest: Node | undefined;
  for (const node of nodes) {
    if (parents.has(node)) continue;
    if (newest === undefined || (timeOf(node) ?? '') >= (timeOf(newest) ?? '')) newest = node;
  }
  return newest ?? nodes.at(-1);
}

export const otherBranches = 'messages on other branches';

export interface Linked {
  readonly id?: string;
  /** Null for a first message, and absent where the file does not say. */
  readonly parentId?: string | null;
  readonly sentAt?: string;
}

/**
 * The branch that ends at `leafId`, or else at the newest leaf. A message whose parent is missing follows the one
 * before it, since all earlier history would otherwise be lost.
 */
export function currentBranchOf<Node extends Linked>(saved: readonly Node[], leafId?: string): Node[] {
  const nodes = saved.every(({ sentAt }) => sentAt)
    ? saved.toSorted((a, b) => Date.parse(a.sentAt!) - Date.parse(b.sentAt!))
    : saved;
  const byId = new Map(nodes.flatMap((node) => (node.id === undefined ? [] : [[node.id, node]])));
  if (leafId === undefined && !nodes.some(({ parentId }) => byId.has(parentId ?? ''))) return [...saved];
  const parents = new Map<Node, Node | undefined>();
  for (const [index, node] of nodes.entries()) {
    if (node.parentId === null) continue;
    const before = nodes[index - 1];
    const isChild = node.id !== undefined && before?.parentId === node.id;
    parents.set(node, byId.get(node.parentId ?? '') ?? (isChild ? undefined : before));
  }
  const parentOf = (node: Node): Node | undefined => parents.get(node);
  return branchTo(byId.get(leafId ?? '') ?? newestLeaf(nodes, parentOf, (node) => node.sentAt), parentOf);
}
