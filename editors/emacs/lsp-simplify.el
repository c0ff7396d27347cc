;;; lsp-simplify.el --- Mark hard words with Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this from your init file, or copy it there.  Eglot runs one server for a buffer, so
;; LaTeX and HTML keep their usual ones.

;;; Code:

(defvar lsp-simplify-modes '(markdown-mode gfm-mode rst-mode org-mode adoc-mode)
  "The modes to check, besides plain `text-mode'.")

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs `(,lsp-simplify-modes "lsp-simplify" "serve"))
  ;; Last, or it would also take YAML, XML and the rest that derive from `text-mode'.
  (add-to-list 'eglot-server-programs '(text-mode "lsp-simplify" "serve") t))

(defun lsp-simplify-start ()
  "Check this buffer, if it holds prose."
  (when (memq major-mode (cons 'text-mode lsp-simplify-modes))
    (eglot-ensure)))

(add-hook 'text-mode-hook #'lsp-simplify-start)

(provide 'lsp-simplify)
;;; lsp-simplify.el ends here
