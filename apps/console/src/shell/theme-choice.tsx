import type { ReactNode } from 'react';

const themeItem = 'turnlog.theme';
const root = document.documentElement.dataset;

root.theme = localStorage.getItem(themeItem) ?? 'system';

export function ThemeChoice(): ReactNode {
  const choose = (theme: string): void => {
    root.theme = theme;
    localStorage.setItem(themeItem, theme);
  };
  return (
    <select aria-label="Theme" defaultValue={root.theme} onChange={({ target }) => choose(target.value)}>
      <option value="system">Auto theme</option>
      <option value="light">Light theme</option>
      <option value="dark">Dark theme</option>
    </select>
  );
}
