"""The look of the standard widgets. `$names` are fields of a Theme. A widget's `role` picks a variant."""

from string import Template

STYLESHEET = Template("""
QLabel[role=muted] { color: $muted; }
QLabel[role=good] { color: $good; }
QLabel[role=bad] { color: $bad; }
QLabel[role=alarm] { color: white; background: $alarm; border-radius: 8px; }
QToolTip { color: $text; background: $card; border: 1px solid $line; padding: 4px; }

QFrame[role=card] { background: $card; border: 1px solid $line; border-radius: 10px; }
QFrame[role=sidebar] { background: $sidebar; border-right: 1px solid $line; }
QFrame[role=notice] { background: $selection; border-radius: 8px; }
QFrame[role=warning] { background: $warning_fill; border-radius: 8px; }
QFrame[role=pages] > Banner { margin: 10px 16px 0 16px; }
Notices, Notices > QWidget, Notices > QWidget > QFrame { background: transparent; }
Notice { border: 1px solid $disabled; }
QFileDialog #backButton { qproperty-icon: url("$icons/arrow-left.svg"); }
QFileDialog #forwardButton { qproperty-icon: url("$icons/arrow-right.svg"); }
QFileDialog #toParentButton { qproperty-icon: url("$icons/arrow-up.svg"); }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QMessageBox QLabel { padding: 8px 12px 8px 0; }
Captions { background: transparent; border: none; }
CompactView Captions { border-top: 1px solid $line; }
QSplitter::handle { background: transparent; }
QMainWindow::separator { background: $line; width: 1px; }
QScrollArea { border: none; }
QStatusBar { background: $sidebar; border-top: 1px solid $line; }
QStatusBar::item { border: none; }
QMenuBar { background: $sidebar; border-bottom: 1px solid $line; }
QMenuBar::item:selected { background: $hover; }
QMenu { background: $card; border: 1px solid $disabled; padding: 4px; }
QMenu::item { padding: 5px 20px 5px 8px; border-radius: 5px; }
QMenu::item:selected { background: $selection; }
QMenu::item:disabled { color: $disabled; }
QMenu::icon, QMenu::indicator { left: 5px; }
QMenu::separator { height: 1px; background: $line; margin: 4px; }

QPushButton, QLineEdit, QComboBox, QSpinBox {
    background: $card; border: 1px solid $line; border-radius: 7px; padding: 6px 8px;
}
QPushButton { padding: 6px 13px; outline: none; }
QPushButton:hover { background: $hover; }
QPushButton:checked, QPushButton:pressed { background: $selection; }
QPushButton:focus { border-color: $link; }
QPushButton[role=primary], QPushButton[role=alarm] { color: white; font-weight: 600; }
QPushButton[role=primary] { background: $accent; border-color: $accent; }
QPushButton[role=primary]:hover { background: $accent_hover; }
QPushButton[role=alarm] { background: $alarm; border-color: $alarm; }
QPushButton[role=primary]:focus, QPushButton[role=alarm]:focus { border-color: $text; }
QPushButton:disabled { color: $disabled; background: transparent; border-color: $line; }
QPushButton[role=primary]:disabled { color: $disabled; background: $hover; border-color: $hover; }
QPushButton[role=flat] { background: transparent; border-color: transparent; padding: 4px 6px; }
QPushButton[role=flat]:hover { background: $hover; }
QPushButton[role=flat]:focus { border-color: $link; }
QPushButton::menu-indicator { image: none; width: 0; }

QLineEdit:focus, QComboBox:focus, QSpinBox:focus { border-color: $link; }
QComboBox { combobox-popup: 0; }
QComboBox QListView { background: $card; selection-background-color: $selection; outline: none; }
QComboBox QListView::item { padding: 4px; }
QComboBox:disabled, QSpinBox:disabled { background: transparent; }
QComboBox::drop-down, QSpinBox::up-button, QSpinBox::down-button { border: none; width: 24px; }
QComboBox::down-arrow, QSpinBox::down-arrow { image: url("$icons/down.svg"); width: 14px; height: 14px; }
QSpinBox { padding: 4px 6px; }
QSpinBox::up-arrow { image: url("$icons/up.svg"); width: 14px; height: 14px; }

QCheckBox, QRadioButton { spacing: 8px; }
QCheckBox::indicator, QTableView::indicator, QRadioButton::indicator {
    width: 14px; height: 14px; background: $card; border: 1px solid $muted; border-radius: 4px;
}
QRadioButton::indicator { border-radius: 8px; }
QCheckBox::indicator:checked, QTableView::indicator:checked {
    image: url("$icons/tick.svg"); background: $accent; border-color: $accent;
}
QRadioButton::indicator:checked { image: url("$icons/dot.svg"); border-color: $link; }
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled { background: $hover; border-color: $line; }

QProgressBar { background: $hover; border: none; border-radius: 4px; max-height: 8px; }
QProgressBar::chunk { background: $accent; border-radius: 4px; }

QListView[role=plain], QTableView { background: transparent; border: 1px solid transparent; outline: none; }
QListView[role=plain]:focus, QTableView:focus { border-color: $line; border-radius: 7px; }
QListView[role=plain]::item { padding: 5px 6px; border-radius: 6px; }
QListView[role=plain]::item:hover { background: $hover; }
QTableView::item { padding: 0 6px; }
QListView[role=plain]::item:selected, QTableView::item:selected { color: $text; background: $selection; }
QTableView QPlainTextEdit { background: $card; border: 1px solid $link; border-radius: 7px; }
QHeaderView { background: transparent; }
QHeaderView::section {
    color: $muted; background: transparent; border: none; border-bottom: 1px solid $line; padding: 3px 8px;
}
QHeaderView::up-arrow { image: url("$icons/up.svg"); }
QHeaderView::down-arrow { image: url("$icons/down.svg"); }
QHeaderView::up-arrow, QHeaderView::down-arrow { width: 14px; height: 14px; subcontrol-position: right; }

QTabWidget::pane { border: none; border-top: 1px solid $line; }
QTabBar::tab { color: $muted; padding: 8px 14px; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: $text; border-color: $link; }

QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $disabled; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
""")
