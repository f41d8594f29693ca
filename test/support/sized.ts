/** The size for CI, which has twenty minutes for everything, or with EXTREMES=1 the whole one. */
export const sized = (whole: number, inCi: number) => (process.env.EXTREMES ? whole : inCi);
