import { type ReactNode, useEffect, useRef, useState } from 'react';

const maxSidePx = 1600;

/**
 * A picture whose bytes are in the message. The content security policy allows no `data:` or `blob:` address, so it
 * is decoded and drawn on a canvas, which can neither fetch anything nor run a script.
 */
export function Picture({ base64, label }: { base64: string; label: string }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [unreadable, setUnreadable] = useState<string>();
  const [isLarge, setLarge] = useState(false);
  useEffect(() => {
    if (canvas.current) draw(canvas.current, base64).catch(() => setUnreadable(base64));
  }, [base64]);
  if (unreadable === base64) return <p className="picture muted">This picture cannot be shown.</p>;
  return (
    <button
      className="picture"
      aria-label={`Enlarge ${label}`}
      aria-pressed={isLarge}
      onClick={() => setLarge(!isLarge)}
    >
      <canvas key={base64} ref={canvas} width={1} height={1} />
    </button>
  );
}

async function draw(canvas: HTMLCanvasElement, base64: string): Promise<void> {
  // Google's SDK for Python writes base64 in the alphabet for URLs.
  const binary = atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  const bytes = new Uint8Array(binary.length).map((_zero, index) => binary.charCodeAt(index));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  const scale = Math.min(1, maxSidePx / Math.max(bitmap.width, bitmap.height));
  canvas.width = Math.ceil(bitmap.width * scale);
  canvas.height = Math.ceil(bitmap.height * scale);
  canvas.getContext('2d')?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
}
