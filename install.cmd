@echo off
rem Double-click this on Windows. It finds any Python, GIMP's own included, and has it run the installer.
setlocal
set "bootstrap=%~dp0core\unspeckle\install\bootstrap.py"
set "windows=Software\Microsoft\Windows\CurrentVersion"
set "packages=HKCU\Software\Classes\Local Settings\%windows%\AppModel\Repository\Packages"
set "borrowed=%TEMP%\unspeckle-python-%RANDOM%"
set "found="
set "status=1"
if not exist "%bootstrap%" (echo Right-click the ZIP, choose Extract All, and run this from the new folder.& goto end)

if defined PYTHON call :try "%%PYTHON%%"
call :try "%%LOCALAPPDATA%%\Programs\GIMP 3\bin\python.exe"
for %%v in (3 2) do for %%r in (HKCU HKLM) do for /f "tokens=2,*" %%a in ('reg query "%%r\%windows%\Uninstall\GIMP-%%v_is1" /v InstallLocation 2^>nul ^| find "REG_"') do call :try "%%b\bin\python.exe"
for %%p in (py python python3) do call :try %%p
if not defined found for /f "tokens=2,*" %%a in ('reg query "%packages%" /s /v PackageRootFolder 2^>nul ^| find "\GIMP." ^| find "REG_"') do call :borrow "%%b\VFS\ProgramFilesX64\GIMP"
if not defined found (echo Neither GIMP nor Python was found. Install one, from www.gimp.org or www.python.org, and run this again.& goto end)

call "%%found%%" -E "%%bootstrap%%" %*
set "status=%errorlevel%"
:end
if exist "%borrowed%" rmdir /s /q "%borrowed%"
echo.
pause
exit /b %status%

:borrow
rem Windows lets only the Microsoft Store's GIMP itself run the Python inside it, so that one is copied.
pushd "%~1\lib" 2>nul || exit /b
echo Borrowing GIMP's Python...
xcopy ..\bin "%borrowed%\bin" /i /q /y >nul
for /d %%l in (python*) do xcopy "%%l" "%borrowed%\lib\%%l" /e /i /q /y >nul
popd
call :try "%%borrowed%%\bin\python.exe"
exit /b

:try
if not defined found call "%~1" -E -c "import argparse" >nul 2>&1 && set "found=%~1"
exit /b
