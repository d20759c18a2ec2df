const DEFAULT_SIZE = 30;
const MAX_SIZE = 100;

/** One page of `items` with its Link header. With `key`, the list is wrapped and counted as the Actions API does. */
export function paged({ url, query }, items, shape, key) {
  const size = Math.min(Number(query.per_page) || DEFAULT_SIZE, MAX_SIZE);
  const page = Number(query.page) || 1;
  const last = Math.ceil(items.length / size);
  const list = items.slice((page - 1) * size, page * size).map((item) => shape(item));

  const neighbours = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(neighbours).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', number);
    return `<${target}>; rel="${relation}"`;
  });

  return {
    headers: links.length > 0 ? { link: links.join(', ') } : {},
    json: key ? { total_count: items.length, [key]: list } : list,
  };
}
