/** The first place at which a rising list passes a value. */
export function firstAbove<T extends number | string>(list: ArrayLike<T>, value: T): number {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((list[middle] as T) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
