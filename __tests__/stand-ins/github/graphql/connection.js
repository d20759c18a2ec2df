const MAX_PAGE = 100;

const cursorOf = (index) => Buffer.from(`cursor:${index}`).toString('base64');
const indexOf = (cursor) => Number(Buffer.from(cursor, 'base64').toString().replace('cursor:', ''));

/** One page of `items`, under GitHub's rules for `first` and `last`. */
export function connection(items, toNode, { first, last, after, before }) {
  const size = first ?? last;
  if (size > MAX_PAGE) throw new Error(`Requesting ${size} records exceeds the limit of ${MAX_PAGE} records.`);
  if (first && last) throw new Error('Passing both `first` and `last` to paginate a connection is not supported.');

  let start = after ? indexOf(after) + 1 : 0;
  let end = before ? indexOf(before) : items.length;
  if (first) end = Math.min(end, start + first);
  if (last) start = Math.max(start, end - last);

  function page() {
    if (!size) throw new Error('You must provide a `first` or `last` value to properly paginate a connection.');
    return items.slice(start, end);
  }

  return {
    totalCount: items.length,
    nodes: () => page().map((item) => toNode(item)),
    edges: () => page().map((item, offset) => ({ cursor: cursorOf(start + offset), node: toNode(item) })),
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: start < end ? cursorOf(start) : null,
      endCursor: start < end ? cursorOf(end - 1) : null,
    },
  };
}
