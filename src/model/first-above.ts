/** The first place at which a rising list passes a value. */
export function firstAbove(list: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((list[middle] as number) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
