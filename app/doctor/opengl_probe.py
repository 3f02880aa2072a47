"""Prints the OpenGL version and renderer. A program of its own, since Qt aborts when it finds no display."""

import sys

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

GL_RENDERER = 0x1F01


def main() -> None:
    application = QGuiApplication([])
    # Asking for a core profile gets the newest version that the driver has.
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 2)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    QSurfaceFormat.setDefaultFormat(wanted)
    context, surface = QOpenGLContext(application), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        sys.exit("no OpenGL context can be made")
    print(*context.format().version(), context.functions().glGetString(GL_RENDERER))


if __name__ == "__main__":
    main()
