/** A route's answer, in a form that depends neither on the size of a page nor on when the latest ticks ran. */
export async function answerOf(service, route: string, lastReleasedTick: number) {
  const response = await service.request(route);
  if (!response.ok) return { status: response.status, body: await response.text() };
  if (route === "/metrics") {
    const samples = (await response.text()).split("\n").filter((line) => /^\w/.test(line));
    return Object.fromEntries(samples.map((line) => line.split(/ (?=\S+$)/)).map(([name, value]) => [name, +value]));
  }
  const { next, ...answer } = await response.json();
  if (answer.ticks) answer.ticks = answer.ticks.filter(({ tick }) => tick <= lastReleasedTick);
  return next === undefined ? answer : { ...answer, hasNext: next !== null };
}
