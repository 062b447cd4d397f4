export function mountInterface(): void {}
